# shellcheck shell=bash
# Reads the lists of faults, whose format docs/testing.md gives.

# each_fault COMMAND PATTERN LIST... runs it with the fields of each fault that matches as variables.
each_fault() {
    local key value fault file from to program tests
    while read -r key value <&3; do
        case $key in
        fault) fault=$value file='' from='' to='' ;;
        file | from | to) printf -v "$key" %s "$value" ;;
        test)
            # shellcheck disable=SC2034  # for COMMAND
            read -r program tests <<<"$value"
            if [[ $fault =~ $2 ]]; then "$1"; fi
            ;;
        esac
    done 3< <(cat "${@:3}")
}

# Whether the fault changes exactly one place of its file, below the current folder.
applies() {
    [[ -f $file && -n $from && $from != "$to" && $(grep -oF -- "$from" "$file" | wc -l) == 1 ]]
}
