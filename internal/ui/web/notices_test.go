package web

import (
	"net/http"
	"reflect"
	"testing"
)

func TestEveryNoticeIsWritten(t *testing.T) {
	for field, value := range reflect.ValueOf(notices()).Fields() {
		if m := value.Interface().(notice); m.Title == "" || http.StatusText(m.Status) == "" {
			t.Errorf("notices.toml lacks a title or a status for %s", field.Name)
		}
	}
}
