# Installing and shipping.
DIST ?= dist
# By their patterns, which leave out what a build in the checkout has made.
EXAMPLES := $(wildcard $(addprefix examples/*/,Makefile *.json *.cu *.c *.cpp *.py *.txt include/* src/* ptx/*/*))
MANUAL := README.md CHANGELOG.md $(wildcard docs/*.md docs/*.png) examples/README.md $(EXAMPLES)
# Each is SOURCE:DESTINATION, the latter below PREFIX.
INSTALLED_PROGRAMS := $(BIN)/cuninja:bin/cuninja $(BIN)/cuninja-nvcc:bin/cuninja-nvcc
INSTALLED_DATA := packaging/cuninja.1:share/man/man1/cuninja.1 \
                  packaging/completion.bash:share/bash-completion/completions/cuninja \
                  packaging/completion.zsh:share/zsh/site-functions/_cuninja \
                  packaging/cuninja.schema.json:share/cuninja/cuninja.schema.json \
                  LICENSE:share/doc/cuninja/copyright \
                  $(foreach page,$(MANUAL),$(page):share/doc/cuninja/$(page))
installed_at = "$(DESTDIR)$(PREFIX)/$(word 2,$(subst :, ,$(1)))"
install_each = $(foreach pair,$(2),install -D -m $(1) $(word 1,$(subst :, ,$(pair))) $(call installed_at,$(pair)) &&) true

.PHONY: install uninstall dist deb

install: all
	@$(call install_each,755,$(INSTALLED_PROGRAMS))
	@$(call install_each,644,$(INSTALLED_DATA))

uninstall:
	rm -f $(foreach pair,$(INSTALLED_PROGRAMS) $(INSTALLED_DATA),$(call installed_at,$(pair)))
	find "$(DESTDIR)$(PREFIX)"/share/doc/cuninja "$(DESTDIR)$(PREFIX)"/share/cuninja -type d -empty -delete 2> /dev/null || true

dist:
	@mkdir -p "$(DIST)"
	git archive --prefix=cuninja-$(VERSION)/ --output="$(DIST)/cuninja-$(VERSION).tar.gz" HEAD

deb:
	@scripts/setup --check package
	rm -rf $(OBJ)/deb
	$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(OBJ)/deb/debian/cuninja
	packaging/build-deb $(OBJ)/deb $(VERSION) "$(DIST)"
