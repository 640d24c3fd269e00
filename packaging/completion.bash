# Completion for refract in bash. The words come from --help, so they are never out of date.
_refract()
{
    local word=${COMP_WORDS[COMP_CWORD]} words
    if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --target ]]; then
        words=$("$1" --help | sed -n '/^Targets/,/^$/p' | sed 's/^Targets://' | tr , ' ')
    elif [[ $word == -* ]]; then
        words=$("$1" --help | grep -E '^  -' | cut -c1-30 | grep -oE '(^| )--?[A-Za-z][A-Za-z0-9_-]*')
    elif ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n 's/^       refract \([a-z]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _refract refract
