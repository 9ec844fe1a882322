define cuninja_{{id}}.{{name}}
$(cuninja_{{id}}_step) --stamp {{stamp}} --slots {{slots}} $(value cuninja_{{id}}_count) --say {{label}} {{arguments}}
endef
