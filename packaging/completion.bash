# shellcheck shell=bash
# Completion for evenq, evenqd and evenqctl. Commands, flags and choices are read from the program's
# own --help. Where nothing is offered, bash offers files.

# _evenq_rows HEADING: from a help, the first word of each row under that heading.
_evenq_rows() {
    sed -n "/^$1:\$/,/^\$/s/^  \([a-z][a-z-]*\)  .*/\1/p"
}

_evenq_commands() {
    _evenq_rows Commands <<<"$1"
    sed -n '/compat:$/,/^$/s/^  //p' <<<"$1"
}

_evenq_flags() {
    local rows

    rows=$(sed -nE 's/^  ((-[a-z], )?-[a-z-]+) .*/\1/p' <<<"$2")
    # evenqctl's helps give their flags in passing.
    [[ $1 == *evenqctl ]] && rows=$(grep -v '^Example' <<<"$2")
    grep -oE -- '(^|[ [])--?[A-Za-z][a-z-]*' <<<"$rows" | tr -d ' ['
    echo --help
}

# _evenq_values PROGRAM FLAG HELP: the choices, which a row gives as "a|b" or as "a, b or c".
_evenq_values() {
    local evenq=${1%d} row choices='(  |: )(([a-z0-9]+, )*[a-z0-9]+ or [a-z0-9]+)'
    local help=$3

    # Not every command's row names the policies.
    [[ $2 == --policy ]] && help=$("$evenq" simulate --help)
    row=$(sed -n -e 's/ (default)//' -e "s/^  $2 //p" <<<"$help")
    if [[ $2 == --site ]]; then
        "$evenq" site | awk 'NR > 1 && !NF { exit } NR > 1 { print $1 }'
    elif [[ $2 == --set || $2 == --vary ]]; then
        # A limit is a setting only once a site has it, and this one has none.
        "$evenq" site --site sol --settings | sed 's/=.*/=/'
        echo limits.{user,account}_{jobs,gpus,cpus}= limits.job_{gpus,time}=
    elif [[ $2 == --kind ]]; then
        _evenq_rows Kinds <<<"$3"
    elif [[ ${row%% *} == *'|'* ]]; then
        tr '|' ' ' <<<"${row%% *}"
    elif [[ $row =~ $choices ]]; then
        sed -E 's/ or a$//; s/,| or//g' <<<"${BASH_REMATCH[2]}"
    fi
}

_evenq() {
    local program=${1/#\~/$HOME} typed=$2 before=$3 command='' words='' with_files='' help word

    # bash breaks --flag=value into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" --help 2>/dev/null) || return
    words=$(_evenq_commands "$help")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && " ${words//$'\n'/ } " == *" $word "* ]]; then
            command=$word
            help=$("$program" "$command" --help 2>/dev/null)
        fi
    done

    if [[ $typed == -* && -z $command && $words ]]; then
        words='--help --version'
    elif [[ $typed == -* ]]; then
        words=$(_evenq_flags "$program" "$help")
    elif [[ $before =~ ^--?[a-z-]+$ && ($command || -z $words) ]]; then
        words=$(_evenq_values "$program" "$before" "$help" 2>/dev/null)
        [[ $before == --site || $before == --policy ]] && with_files=yes
    elif [[ $command && $before == "$command" ]]; then
        words=$(_evenq_rows Kinds <<<"$help")
        with_files=$words
    elif [[ $command ]]; then
        words=''
    fi

    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
    if [[ $with_files ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
    elif [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}

complete -o default -F _evenq evenq evenqd evenqctl
