	.section {{section}}, "a"
	.balign 8
{{label}}	.incbin "{{file}}"
	.balign 8
	.section .note.GNU-stack, "", %progbits
{{properties}}
