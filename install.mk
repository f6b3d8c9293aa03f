# `make install` and `make uninstall`, with PREFIX and DESTDIR. `make install-libnn` needs nothing of libtsg's.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

.PHONY: install install-libnn uninstall uninstall-libnn dist

bin = "$(DESTDIR)$(BINDIR)"
lib = "$(DESTDIR)$(LIBDIR)"
headers = "$(DESTDIR)$(INCLUDEDIR)"
manual = "$(DESTDIR)$(DATADIR)/man/man1"
docs = "$(DESTDIR)$(DATADIR)/doc/tsg"

# The packages find the headers from their own place, so an installed tree can be moved.
FILL = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@ABI@|$(ABI)|' \
	-e "s|@HEADERS@|$$(realpath -ms --relative-to=$(lib) $(headers))|"
# $1: a template, $2: the file to make of it.
install_filled = $(FILL) $1 | install -D -m 644 /dev/stdin $2
# The loader's cache is the system's, so only root's own installation touches it.
REFRESH_LOADER = $(if $(DESTDIR)$(AS_ROOT),,PATH="$$PATH:/sbin" ldconfig)

# $1: nn or tsg.
define install_library
install -D -m 644 -t $(headers) lib$1/$1.h
install -D -m 644 -t $(lib) $(BUILD)/lib$1.a
install -m 755 $(BUILD)/lib$1.so $(lib)/lib$1.so.$(VERSION)
ln -sf lib$1.so.$(VERSION) $(lib)/lib$1.so.$(ABI)
ln -sf lib$1.so.$(ABI) $(lib)/lib$1.so
$(call install_filled,lib$1/package/$1.pc,$(lib)/pkgconfig/$1.pc)
$(call install_filled,lib$1/package/$1-config.cmake,$(lib)/cmake/$1/$1-config.cmake)
$(call install_filled,libnn/package/version.cmake,$(lib)/cmake/$1/$1-config-version.cmake)
endef

define uninstall_library
rm -f $(headers)/$1.h $(addprefix $(lib)/,lib$1.a lib$1.so lib$1.so.$(ABI) lib$1.so.$(VERSION) pkgconfig/$1.pc)
rm -rf $(lib)/cmake/$1
endef

install-libnn: libnn
	$(call install_library,nn)
	$(if $(CUDA_LIBRARY),install -m 755 -t $(lib) $(CUDA_LIBRARY))
	$(REFRESH_LOADER)

# libtsg embeds the font DejaVu Sans, whose notice must go with it.
install: all install-libnn
	$(call install_library,tsg)
	$(if $(MPI_LIBRARY),install -m 755 -t $(lib) $(MPI_LIBRARY))
	install -D -m 755 -t $(bin) $(BUILD)/tsg $(BUILD)/tsg-town data/tsg-demo
	install -D -m 644 -t $(manual) $(BUILD)/tsg.1
	install -D -m 644 -t $(docs) README.md CHANGELOG.md
	install -D -m 644 -t $(docs)/docs docs/*.md
	install -D -m 644 -t $(docs)/docs/images docs/images/*
	install -D -m 644 -t $(docs)/examples $(wildcard apps/examples/*.* apps/examples/Makefile)
	install -m 644 /usr/share/doc/fonts-dejavu-core/copyright $(docs)/font-copyright
	$(REFRESH_LOADER)

uninstall-libnn:
	$(call uninstall_library,nn)
	rm -f $(lib)/libnn-cuda.so
	$(REFRESH_LOADER)

uninstall: uninstall-libnn
	$(call uninstall_library,tsg)
	rm -f $(addprefix $(bin)/,tsg tsg-town tsg-demo) $(manual)/tsg.1 $(lib)/libtsg-mpi.so
	rm -rf $(docs)
	$(REFRESH_LOADER)

# Of the latest commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tsg-$(VERSION)/ -o $(BUILD)/tsg-$(VERSION).tar.gz HEAD
