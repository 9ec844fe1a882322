	.section {{section}}, "a"
	.balign 8
	.globl {{symbol}}
	.hidden {{symbol}}
{{symbol}}:
	.incbin "{{file}}"
	.balign 8
	.section .note.GNU-stack, "", %progbits
