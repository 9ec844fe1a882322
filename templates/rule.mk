define cuninja_{{id}}.{{name}}
$(cuninja_{{id}}_step) --stamp {{stamp}} --heavy {{heavy}} $(value cuninja_{{id}}_count) --say {{label}} {{arguments}}
endef
