	.section .rodata
	.balign 16
	.globl {{symbol}}
	.type {{symbol}}, %object
{{symbol}}:
	.incbin "{{file}}"
1:	.byte 0
	.size {{symbol}}, . - {{symbol}}
	.balign 8
	.globl {{symbol}}_size
	.type {{symbol}}_size, %object
{{symbol}}_size:
	.quad 1b - {{symbol}}
	.size {{symbol}}_size, 8
	.section .note.GNU-stack, "", %progbits
{{properties}}
