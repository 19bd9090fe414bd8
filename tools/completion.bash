# shellcheck shell=bash
# Completion for the tepui command. All that it offers comes from --help.
_tepui() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices help i
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
    else
        for ((i = 2; i < COMP_CWORD; ++i)); do
            # The rest belongs to the program that is run.
            [[ ${COMP_WORDS[i]} != -- ]] || { _command_offset $((i + 1)); return; }
        done
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices=$(sed -n 's/^  \(-.,\)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
        elif [[ $before == --driver ]]; then
            choices=$("$1" info --brief | sed -n 's/^\([a-z]\+\):.*/\1/p')
        elif [[ $before == --* ]]; then
            choices=$(grep -F -- "  $before " <<<"$help" | sed -n 's/.*{\(.*\)}.*/\1/p' | tr , ' ')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _tepui tepui
