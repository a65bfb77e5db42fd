package store

import (
	"context"
	"errors"
)

// Tables are those that CopyTo copies.
var Tables = tables

// CreateInFormat gives an empty database the tables of an earlier release.
func CreateInFormat(ctx context.Context, address string, format int64) error {
	s, err := connect(ctx, address)
	if err != nil {
		return err
	}
	schema, err := s.schema()
	if err == nil {
		_, err = schema.UpTo(ctx, format)
	}
	return errors.Join(err, s.Close())
}
