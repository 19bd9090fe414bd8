#!/bin/sh
# Scrolls coloured text through a terminal.
line=0
while :; do
    line=$((line + 1))
    printf '\033[3%dm%6d \033[4%dm the quick brown fox \033[0m jumps over the lazy dog %0*d\n' \
        $((line % 7 + 1)) $line $((line % 5)) $((line % 90 + 1)) $line
    [ $((line % 10)) -ne 0 ] || sleep 0.01
done
