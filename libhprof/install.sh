#!/bin/sh
# usage: install.sh install|uninstall, from install.mk. Both actions use the same list of files.
set -eu
umask 022
action=$1

# A path that was given to make may be relative or begin with a tilde.
absolute() {
  case $1 in
  \~ | \~/*) printf '%s\n' "$HOME${1#?}" ;;
  '' | /*) printf '%s\n' "$1" ;;
  *) printf '%s\n' "$PWD/$1" ;;
  esac
}
stage=$(absolute "${DESTDIR-}")
bin=$(absolute "$BINDIR")
lib=$(absolute "$LIBDIR")
include=$(absolute "$INCLUDEDIR")
data=$(absolute "$DATADIR")

# put MODE SOURCE TARGET
put() {
  rm -f "$stage$3"
  [ "$action" = uninstall ] || install -D -m "$1" "$2" "$stage$3"
}

# symlink NAME TARGET
symlink() {
  rm -f "$stage$2"
  [ "$action" = uninstall ] || ln -s "$1" "$stage$2"
}

escaped() {
  printf '%s\n' "$1" | sed 's/[\\ "'\''#]/\\&/g'
}

# pkg_config NAME DESCRIPTION LIBS PRIVATE_LIBS
pkg_config() {
  rm -f "$stage$lib/pkgconfig/$1.pc"
  [ "$action" = install ] || return 0
  mkdir -p "$stage$lib/pkgconfig"
  cat >"$stage$lib/pkgconfig/$1.pc" <<EOF
prefix=$(escaped "$(absolute "$PREFIX")")
libdir=$(escaped "$lib")
includedir=$(escaped "$include")

Name: $1
Description: $2
Version: $VERSION
Cflags: -I\${includedir}
Libs: -L\${libdir} $3
Libs.private: $4
EOF
}

# Prints the names before the dash in a page's NAME section.
names_in() {
  sed -n '/^\.SH "*NAME/,/\\-\( \|$\)/{/^\.SH/d; s/ *\\-\( .*\|$\)//; s/\\-/-/g; s/\\[%&]//g; s/,/ /g; p}' "$1"
}

for folder in tools/hprof-*; do
  tool=${folder#tools/}
  put 755 "$BUILD/$tool" "$bin/$tool"
  put 644 tools/completion/hprof-stat.bash "$data/bash-completion/completions/$tool"
done

put 644 "$BUILD/libhprof.a" "$lib/libhprof.a"
put 644 "$BUILD/libhprof-writer.a" "$lib/libhprof-writer.a"
put 644 "$BUILD/libhprof.so.$VERSION" "$lib/libhprof.so.$VERSION"
symlink "libhprof.so.$VERSION" "$lib/$SONAME"
symlink "$SONAME" "$lib/libhprof.so"
if [ "$SQLITE" != no ] || [ "$action" = uninstall ]; then
  put 644 "$BUILD/libhprof-sqlite.so" "$lib/libhprof-sqlite.so"
fi

# Outside the system's own folders, a program finds the shared library only by its run path.
case $lib in
/usr/lib* | /lib*) run_path= ;;
*) run_path="-Wl,-rpath,\${libdir} " ;;
esac
pkg_config libhprof 'Writes and analyzes HPROF heap dumps' "$run_path-lhprof" '-lz -lxxhash -pthread'
pkg_config libhprof-writer 'Writes HPROF heap dumps, with libc alone' -lhprof-writer ''

find libhprof/include -name '*.h' | while read -r header; do
  put 644 "$header" "$include/${header#libhprof/include/}"
done

for page in man/*.[1-7]; do
  file=${page#man/}
  section=${page##*.}
  put 644 "$page" "$data/man/man$section/$file"
  for name in $(names_in "$page"); do
    [ -e "man/$name.$section" ] || symlink "$file" "$data/man/man$section/$name.$section"
  done
done

if [ "$action" = uninstall ] && [ -d "$stage$include/hprof" ]; then
  find "$stage$include/hprof" -type d -empty -delete
fi
echo "libhprof $VERSION: ${action}ed under $stage$(absolute "$PREFIX")"
