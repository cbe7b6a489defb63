package lab

import (
	"encoding/json"
	"io/fs"
)

// RecordingFile names the recording of a lesson among its [Lesson.Recordings]. The strategy is usually empty.
func RecordingFile(id, strategy string) string {
	if strategy != "" {
		id += "." + strategy
	}
	return "recorded/" + id + ".json"
}

func (l Lesson) recording(strategy string) (result Result, err error) {
	text, err := fs.ReadFile(l.Recordings, RecordingFile(l.ID, strategy))
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	return result, err
}
