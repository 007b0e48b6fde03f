# Bash completion for hprof-stat and hprof-dump. Commands, options and their values are read from
# the tool's own --help, so they cannot go stale. It needs nothing but bash.

_hprof_commands() {
    local line
    while IFS= read -r line; do
        [[ $line =~ ^\ \ ([a-z]+)\ [A-Z] ]] && echo "${BASH_REMATCH[1]}"
    done < <("$1" --help 2>/dev/null)
}

# Prints "--option VALUE" for each option of a command, and the same for its letter.
_hprof_options() {
    local line
    while IFS= read -r line; do
        [[ $line =~ ^\ \ (-[a-zA-Z],|\ \ \ )\ (--[a-z-]+)(\ [^ ]+)? ]] || continue
        echo "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"
        [[ ${BASH_REMATCH[1]} == -* ]] && echo "${BASH_REMATCH[1]%,}${BASH_REMATCH[3]}"
    done < <("$1" "$2" --help 2>/dev/null)
}

_hprof_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_hprof_offer_paths() {
    compopt -o filenames 2>/dev/null
    _hprof_offer "$1" -- "$2"
}

_hprof_offer_jvms() {
    local file
    for file in /tmp/hsperfdata_*/[0-9]*; do
        [[ -d /proc/${file##*/} ]] && _hprof_offer -W "${file##*/}" -- "$1"
    done
}

_hprof() {
    local tool=${1/#\~/$HOME} current=$2 previous=$3 command='' commands word option value names=''
    COMPREPLY=()
    # Bash splits --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=

    commands=$(_hprof_commands "$tool")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ ! $command && $word && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]] && command=$word
    done

    # Before a command is named, those of the first one stand for the shared options.
    while read -r option value; do
        [[ $option == --* ]] && names+=" $option"
        [[ $option == "$previous" && $value ]] || continue
        case $value in
        *\|*) _hprof_offer -W "${value//|/ }" -- "$current" ;;
        DIR) _hprof_offer_paths -d "$current" ;;
        OUT | FILE | OLD) _hprof_offer_paths -f "$current" ;;
        esac
        return 0
    done < <(_hprof_options "$tool" "${command:-${commands%%$'\n'*}}")

    if [[ $current == -* ]]; then
        _hprof_offer -W "$names" -- "$current"
    elif [[ $command == capture ]]; then
        _hprof_offer_jvms "$current"
    else
        [[ $command ]] || _hprof_offer -W "$commands" -- "$current"
        ((${#COMPREPLY[@]})) || _hprof_offer_paths -f "$current"
    fi
    return 0
}

complete -F _hprof hprof-stat hprof-dump
