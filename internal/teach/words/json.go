package words

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"io"
)

// MarshalJSON gives the text in English. [WriteJSON] gives it in any language.
func (t Text) MarshalJSON() ([]byte, error) { return json.Marshal(t.String()) }

// JSON is the option that writes each [Text] as a string in this language.
func (l Language) JSON() jsonv2.Options {
	return encodingTexts(func(t Text) []byte { return mustMarshal(t.In(l)) })
}

func encodingTexts(encode func(Text) []byte) jsonv2.Options {
	return jsonv2.WithMarshalers(jsonv2.MarshalFunc(func(t Text) ([]byte, error) { return encode(t), nil }))
}

// WriteJSON writes a value on one line as encoding/json does, in a language.
func WriteJSON(w io.Writer, value any, language Language) error {
	return writeJSON(w, value, language.JSON())
}

// WritePortableJSON is [WriteJSON] with each [Text] as the name of its message, and its values.
// What is read back can be shown in any language, and follows later changes to the sentences.
func WritePortableJSON(w io.Writer, value any, layout ...jsonv2.Options) error {
	return writeJSON(w, value, jsonv2.JoinOptions(append(layout, encodingTexts(Text.portable))...))
}

func writeJSON(w io.Writer, value any, options jsonv2.Options) error {
	text, err := jsonv2.Marshal(value, json.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.PreserveRawStrings(false), options)
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

type portableMessage[Values any] struct {
	Say  string `json:"say"`
	With Values `json:"with,omitzero"`
}

func (t Text) portable() []byte {
	if t.id == "" {
		return mustMarshal(t.content)
	}
	message := portableMessage[json.RawMessage]{Say: t.id}
	if t.content != "" {
		message.With = json.RawMessage(t.content)
	}
	return mustMarshal(message)
}

// UnmarshalJSON reads a string as plain text, and the portable form as its message.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		*t = Text{}
		return json.Unmarshal(data, &t.content)
	}
	var message portableMessage[map[string]Text]
	err := json.Unmarshal(data, &message)
	values := With{}
	for name, value := range message.With {
		values[name] = value
	}
	*t = Say(message.Say, values)
	return err
}

// mustMarshal is for strings, and for JSON that was written here. Neither can fail.
func mustMarshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
