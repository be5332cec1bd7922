# Prints what a line becomes when Tab is pressed at its end. Completion works only in a line editor, hence the terminal.
# usage: zsh -f complete.zsh FOLDER_OF_COMPLETIONS LINE
zmodload zsh/zpty
export FOLDER=${1:A} TERM=dumb
zpty shell zsh -fi
zpty -w shell 'fpath=($FOLDER $fpath); autoload compinit; compinit -uD
show() { zle complete-word; print -r -- "<""<$BUFFER>"">"; }; zle -N show; bindkey "^I" show; print RE""ADY'
zpty -r shell seen '*READY*'
zpty -wn shell "$2"$'\t'
zpty -r shell seen '*<<*>>*'
zpty -d shell
print -r -- "${${seen##*<<}%%>>*}"
