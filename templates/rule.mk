define cuninja_{{id}}_{{name}}
$(cuninja_{{id}}_step) --stamp {{stamp}} --slots {{slots}} --say {{label}} {{arguments}}
endef
