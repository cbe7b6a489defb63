package shop

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
)

// maxMetadataBytes bounds the names and values together, in UTF-8.
const maxMetadataBytes = 2048

// Metadata is the buyer's own strings about an order. The shop only hands them on, so it keeps them as JSON,
// with the names sorted. It is empty if there are none.
type Metadata string

// IsDamaged reports stored metadata that is not JSON.
func (m Metadata) IsDamaged() bool { return m != "" && !jsontext.Value(m).IsValid() }

// MarshalJSON implements [json.Marshaler].
func (m Metadata) MarshalJSON() ([]byte, error) {
	if m == "" {
		return []byte("{}"), nil
	}
	return []byte(m), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Metadata) UnmarshalJSON(text []byte) error {
	const maxTextBytes = 32 * maxMetadataBytes // with every escape and indent; more is not worth decoding
	wrong := InvalidField("metadata", fmt.Sprintf("be an object of strings, with at most %d bytes in its names and values together", maxMetadataBytes))
	var values map[string]*string
	if len(text) > maxTextBytes || json.Unmarshal(text, &values) != nil {
		return wrong
	}
	size := 0
	for name, value := range values {
		if value == nil {
			return wrong
		}
		size += len(name) + len(*value)
	}
	if size > maxMetadataBytes {
		return wrong
	}
	if *m = ""; len(values) == 0 {
		return nil
	}
	sorted, err := json.Marshal(values, json.Deterministic(true))
	*m = Metadata(sorted)
	return err
}
