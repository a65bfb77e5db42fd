package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"colony.example/colony/internal/engine/intake"
)

// typed is a form's text, or the notice that hands it back.
func (v visit) typed(back string) (string, error) {
	text := strings.TrimSpace(strings.ReplaceAll(v.r.PostFormValue("text"), "\r\n", "\n"))
	if len(text) > intake.MaxRemark {
		return "", notices().TooLong.with("", back)
	}
	return text, nil
}

// key is the same for a form that a browser sends twice, as after a double click, and for no other.
func (v visit) key() string {
	return fmt.Sprintf("dashboard-%.16x", sha256.Sum256([]byte(v.CSRF+v.r.URL.Path+v.r.PostForm.Encode())))
}

// awaitIntake gives a request that has been stored a while to be carried out.
func (v visit) awaitIntake(back string, wait func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(v.ctx, 15*time.Second)
	defer cancel()
	err := wait(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return notices().Pending.with("", back)
	}
	return err
}
