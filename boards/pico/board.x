_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);

/* The ROM runs the first 256 bytes of flash, which set it up for execution in place. */
MEMORY { BOOT2 : ORIGIN = 0x10000000, LENGTH = 0x100 }
SECTIONS { .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)); } > BOOT2 } INSERT BEFORE .text;
