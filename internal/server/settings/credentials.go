package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"colony.example/colony/internal/server/datadir"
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
	c.AppID, c.SetUpAt = app.AppID, app.PublicURL
	c.PrivateKey, c.WebhookSecret = cmp.Or(c.PrivateKey, app.PrivateKey), cmp.Or(c.WebhookSecret, app.WebhookSecret)
	c.ClientID, c.ClientSecret = cmp.Or(c.ClientID, app.ClientID), cmp.Or(c.ClientSecret, app.ClientSecret)
	return c
}

// StoreApp has the file on disk, whole, before it returns: GitHub hands the credentials over only once.
func (c Config) StoreApp(app web.NewApp) error {
	return datadir.WriteJSON(filepath.Join(c.DataDir, CredentialsFile), app)
}

// handoversFile has the Apps that set-up has sent a person to GitHub to create, so that a restart loses none.
const handoversFile = "set-up.json"

// Handovers reads them.
func (c Config) Handovers() (web.Handovers, error) {
	handovers := web.Handovers{}
	content, err := os.ReadFile(filepath.Join(c.DataDir, handoversFile))
	if errors.Is(err, fs.ErrNotExist) {
		return handovers, nil
	}
	return handovers, cmp.Or(err, json.Unmarshal(content, &handovers))
}

// StoreHandovers replaces them.
func (c Config) StoreHandovers(handovers web.Handovers) error {
	if len(handovers) == 0 {
		return os.RemoveAll(filepath.Join(c.DataDir, handoversFile))
	}
	return datadir.WriteJSON(filepath.Join(c.DataDir, handoversFile), handovers)
}
