# shellcheck shell=bash
# Whatever is built without the race detector gets a release's settings, so that all of it shares one compilation.

# shellcheck disable=SC2034 # the scripts that source this use it
readonly release_settings=(CGO_ENABLED=0 GOFLAGS=-trimpath)
