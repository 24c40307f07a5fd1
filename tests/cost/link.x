MEMORY {
    FLASH : ORIGIN = $FLASH, LENGTH = 1M
    RAM : ORIGIN = $RAM, LENGTH = 1M
}

stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
    .driver : { KEEP(*(.start)) *(.driver) *libcompiler_builtins*:(.text .text.*) } > FLASH
    .text : { code_start = .; *(.text .text.*) code_end = .; *(.rodata .rodata.* .srodata .srodata.*) } > FLASH
    .bss (NOLOAD) : { *(.bss .bss.* .sbss .sbss.*) } > RAM
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .eh_frame) }
}
