# Bash completion for weft. The commands and options come from its help.
_weft() {
  local word=${COMP_WORDS[COMP_CWORD]} choices index
  for ((index = 2; index < COMP_CWORD; ++index)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    # The rest is the application's own command line.
    declare -F _command_offset >/dev/null && _command_offset $((index + 1))
    return
  done
  if ((COMP_CWORD == 1)); then
    choices="$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p') --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _weft weft
