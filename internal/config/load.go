package config

import (
	"errors"
	"fmt"
	"reflect"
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
			return Settings{}, fmt.Errorf("cannot read %s: %s", sources.File, strings.Join(strings.Fields(err.Error()), " "))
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
	if err := decoder.Decode(map[string]any{key: value}); err != nil {
		return bad(key)
	}
	if len(outcome.Unused) > 0 {
		return fmt.Errorf("%s is not a setting: docs/settings.md lists them", label(key))
	}
	return nil
}

// fromText reads a YAML number as it was typed, so that a duration of 30 is refused rather than
// taken for nanoseconds, and a count of 1.5 is refused rather than cut.
func fromText(_, to reflect.Type, value any) (any, error) {
	text, isText := value.(string)
	switch {
	case to == reflect.TypeFor[time.Duration]():
		return time.ParseDuration(fmt.Sprint(value))
	case to.Kind() == reflect.Int:
		return fmt.Sprint(value), nil
	case to.Kind() == reflect.Slice && isText:
		return strings.Fields(strings.ReplaceAll(text, ",", " ")), nil
	}
	return value, nil
}

func label(key string) string {
	return fmt.Sprintf("%q (%s%s)", key, variablePrefix, strings.Trim(fmt.Sprintf("%q", strings.ToUpper(key)), `"`))
}
