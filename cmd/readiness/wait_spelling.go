package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-readiness/internal/message"
)

// flagSpelling names an argument by its flag. One that has none here, such as a key inside --http, stays as in HCL.
func flagSpelling(own, settings inputs) message.Spelling {
	return func(a message.Argument) string {
		path, isSetting := strings.CutPrefix(a.Path, "provider.")
		among := own
		if isSetting {
			among = settings
		}
		end := strings.IndexAny(path+".", ".[")
		at := slices.IndexFunc(among, func(in *input) bool { return in.Name == path[:end] })
		if at < 0 {
			return message.Assignment(message.Argument{Path: path, Value: a.Value})
		}
		return among[at].spell(path[end:], a.Value)
	}
}

// spell names the flag, or a place inside its value such as .min_interval or [0].url.
func (in *input) spell(inside, value string) string {
	flag := "--" + in.flag
	switch key, isKey := strings.CutPrefix(inside, "."); {
	case isKey:
		return message.Assignment(message.Argument{Path: key, Value: value}) + " in " + flag
	case inside != "":
		return message.Assignment(message.Argument{Path: flag + inside, Value: value})
	case in.IsSensitive:
		return fmt.Sprintf("--%[1]s-env or --%[1]s-file", in.stem)
	case value == "", value == "true":
		return flag
	case value == "false":
		return flag + "=false"
	}
	if text, err := strconv.Unquote(value); err == nil {
		value = text
	}
	return flag + " " + message.ShellWord(value)
}
