package config

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/env/v2"
	"github.com/knadh/koanf/providers/file"
	"github.com/knadh/koanf/v2"
)

const variablePrefix = "LOCKSTOCK_"

// Sources are the places that settings come from. Any can be empty.
type Sources struct {
	File        string
	Environment []string          // as os.Environ returns it
	Flags       map[string]string // by YAML key
}

// Load reads and checks the settings.
func Load(sources Sources) (Settings, error) {
	values := koanf.New(".")
	if sources.File != "" {
		if err := values.Load(file.Provider(sources.File), yaml.Parser()); err != nil {
			return Settings{}, unreadable(sources.File, err)
		}
	}
	err := values.Load(env.Provider(".", env.Opt{
		Prefix:        variablePrefix,
		EnvironFunc:   func() []string { return sources.Environment },
		TransformFunc: keyOfVariable,
	}), nil)
	for key, value := range sources.Flags {
		err = errors.Join(err, values.Set(key, value))
	}
	if err != nil {
		return Settings{}, err
	}

	settings := Defaults()
	for _, key := range values.Keys() {
		if err := settings.set(key, values.Get(key)); err != nil {
			return Settings{}, err
		}
	}
	return settings, settings.check()
}

// unreadable keeps only the line number of a YAML error, whose text can quote a secret.
func unreadable(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	line := regexp.MustCompile(` line \d+`).FindString(err.Error())
	return fmt.Errorf("%s%s: write each key once, as `key: value`, in UTF-8 and with no tabs; quote a value that has : # or * in it", path, line)
}

// keyOfVariable passes over empty variables, which is how compose leaves one unset, and those meant for tests.
func keyOfVariable(name, value string) (string, any) {
	if value == "" || strings.HasPrefix(name, variablePrefix+"TEST_") {
		return "", nil
	}
	return strings.ToLower(strings.TrimPrefix(name, variablePrefix)), value
}

// set decodes one key at a time, so that an error can name it.
func (s *Settings) set(key string, value any) error {
	var outcome mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: s, TagName: "koanf", Metadata: &outcome, WeaklyTypedInput: true,
		DecodeHook: mapstructure.ComposeDecodeHookFunc(fromText, mapstructure.TextUnmarshallerHookFunc()),
	})
	if err != nil {
		return err
	}
	if err := decoder.Decode(map[string]any{key: value}); errors.Is(err, errNotText) {
		return fmt.Errorf("the setting %s must be text: put it in quotes", label(key))
	} else if err != nil {
		return bad(key)
	}
	if len(outcome.Unused) > 0 {
		return fmt.Errorf("%s is not a setting: docs/settings.md lists them", label(key))
	}
	return nil
}

var errNotText = errors.New("not text")

// fromText keeps a YAML number from being misread: a duration of 30 as nanoseconds, a count of 1.5 as 1,
// or a namespace of 007 as "7".
func fromText(_, to reflect.Type, value any) (any, error) {
	text, isText := value.(string)
	switch {
	case to == reflect.TypeFor[time.Duration]():
		return time.ParseDuration(fmt.Sprint(value))
	case to.Kind() == reflect.Int:
		return fmt.Sprint(value), nil
	case to.Kind() == reflect.String && !isText:
		return nil, errNotText
	case to.Kind() == reflect.Slice && isText:
		return strings.Fields(strings.ReplaceAll(text, ",", " ")), nil
	}
	return value, nil
}

func label(key string) string {
	return fmt.Sprintf("%q (or %q)", key, variablePrefix+strings.ToUpper(key))
}
