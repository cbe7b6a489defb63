// Package millis is time as the database stores it: whole milliseconds since 1970.
package millis

import "time"

// Time is a moment as the database stores it, in Unix milliseconds. As text it is RFC 3339 in UTC.
type Time int64

// Of drops what t has below a millisecond.
func Of(t time.Time) Time { return Time(t.UnixMilli()) }

// Add returns the moment d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns how long after earlier t is.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Millisecond }

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMilli(int64(t)).UTC() }

// AppendText implements encoding.TextAppender.
func (t Time) AppendText(text []byte) ([]byte, error) { return t.UTC().AppendText(text) }

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return t.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error {
	var parsed time.Time
	if err := parsed.UnmarshalText(text); err != nil {
		return err
	}
	*t = Of(parsed)
	return nil
}
