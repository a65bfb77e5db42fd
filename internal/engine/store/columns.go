package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// jsonColumn reads and writes a value as JSON text.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

func (c jsonColumn[T]) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", src)
	}
	return json.Unmarshal([]byte(text), c.value)
}

// millisColumn reads and writes a time as Unix milliseconds, and the zero time as 0.
type millisColumn struct{ time *time.Time }

func asMillis(t *time.Time) millisColumn { return millisColumn{t} }

func (c millisColumn) Value() (driver.Value, error) { return max(c.time.UnixMilli(), 0), nil }

func (c millisColumn) Scan(src any) error {
	var ms integer
	err := ms.Scan(src)
	if *c.time = (time.Time{}); ms > 0 {
		*c.time = time.UnixMilli(int64(ms))
	}
	return err
}

func nowMillis() int64 { return time.Now().UnixMilli() }

func millisAgo(d time.Duration) int64 { return time.Now().Add(-d).UnixMilli() }

// blob is never nil, which the driver would store as NULL.
func blob[T string | []byte](content T) []byte { return append([]byte{}, content...) }

// durationColumn reads a count of milliseconds.
type durationColumn time.Duration

func asDuration(d *time.Duration) *durationColumn { return (*durationColumn)(d) }

func (c *durationColumn) Scan(src any) error {
	err := (*integer)(c).Scan(src)
	*c *= durationColumn(time.Millisecond)
	return err
}

// integer is scanned without reflection.
type integer int64

func (i *integer) Scan(src any) error {
	n, ok := src.(int64)
	if *i = integer(n); !ok {
		return fmt.Errorf("an integer column holds %T", src)
	}
	return nil
}
