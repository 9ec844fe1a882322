define cuninja_{{id}}.{{name}}
$(cuninja_{{id}}_step) --stamp {{stamp}} --slots {{slots}} --say {{label}} {{arguments}}
endef
