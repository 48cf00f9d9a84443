/* For packaging/c-library. It joins the many thousand sections of single functions and variables. */
SECTIONS {
    .text 0 : { *(.text .text.*) }
    .rodata 0 : { *(.rodata .rodata.*) }
    .gcc_except_table 0 : { *(.gcc_except_table .gcc_except_table.*) }
    .data.rel.ro 0 : { *(.data.rel.ro .data.rel.ro.*) }
    .data 0 : { *(.data .data.*) }
    .bss 0 : { *(.bss .bss.*) }
    .tdata 0 : { *(.tdata .tdata.*) }
    .tbss 0 : { *(.tbss .tbss.*) }
    /* Nothing refers to this, and without it a panic cannot be caught. */
    .eh_frame 0 : { KEEP(*(.eh_frame)) }
    /* Bitcode would bring the hidden symbols back in a host's link-time optimisation. */
    /DISCARD/ : { *(.llvmbc .llvmcmd .llvm_addrsig) }
}
