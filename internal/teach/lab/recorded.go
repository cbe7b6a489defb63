package lab

import (
	"embed"
	"encoding/json"
)

// recordings are real runs of the lessons that need a server. A test holds them against new runs,
// and writes them anew when given -update.
//
//go:embed recorded/*.json
var recordings embed.FS

func recordingFile(id, strategy string) string {
	if strategy != "" {
		id += "." + strategy
	}
	return "recorded/" + id + ".json"
}

func recording(id, strategy string) (result Result, err error) {
	text, err := recordings.ReadFile(recordingFile(id, strategy))
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	return result, err
}
