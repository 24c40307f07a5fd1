/* The memory map of an nRF51, with the sizes that QEMU is told to give it. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = $BYTES
    RAM : ORIGIN = 0x20000000, LENGTH = $BYTES
}

ENTRY(reset)

SECTIONS {
    .text : {
        LONG(ORIGIN(RAM) + LENGTH(RAM))
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
