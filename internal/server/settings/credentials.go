package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"colony.example/colony/internal/ui/web"
)

// CredentialsFile is where, in the data folder, the set-up page leaves the App's credentials.
const CredentialsFile = "credentials.json"

// WithStored adds the App that the set-up page has stored, unless the settings name one.
func (c Config) WithStored() (Config, error) {
	path := filepath.Join(c.DataDir, CredentialsFile)
	content, err := os.ReadFile(path)
	if c.AppID != 0 || errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	var app web.NewApp
	if err == nil {
		err = json.Unmarshal(content, &app)
	}
	if err != nil {
		return c, fmt.Errorf("reading %s: %w", path, err)
	}
	return c.WithApp(app), nil
}

// WithApp lets the environment supply what the operator has changed on GitHub since.
func (c Config) WithApp(app web.NewApp) Config {
	c.GitHubURL, c.GitHubAPIURL, c.PublicURL = app.GitHubURL, app.GitHubAPIURL, cmp.Or(c.PublicURL, app.PublicURL)
	c.AppID = app.AppID
	c.PrivateKey, c.WebhookSecret = cmp.Or(c.PrivateKey, app.PrivateKey), cmp.Or(c.WebhookSecret, app.WebhookSecret)
	c.ClientID, c.ClientSecret = cmp.Or(c.ClientID, app.ClientID), cmp.Or(c.ClientSecret, app.ClientSecret)
	return c
}

// StoreApp has the file on disk, whole, before it returns: GitHub hands the credentials over only once.
func (c Config) StoreApp(app web.NewApp) error {
	file, err := os.CreateTemp(c.DataDir, "credentials-") // with mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(app), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(c.DataDir, CredentialsFile))
}
