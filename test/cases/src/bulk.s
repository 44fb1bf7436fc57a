# Padding that takes no room on disk stands in for over 2 GiB of code built for many architectures.
.section .nv_fatbin,"a",@nobits
.skip 0x84000000
.section .note.GNU-stack,"",@progbits
