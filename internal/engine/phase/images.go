package phase

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const maxImages, maxImagesNamed = 10, 50

// fetchImages downloads the request's images on the host, since the sandbox cannot reach GitHub.
func (a *attempt) fetchImages(ctx context.Context) error {
	addresses := markup.Images(a.run.Request.Body)
	for _, comment := range a.run.Request.Comments {
		addresses = append(addresses, markup.Images(comment.Body)...)
	}
	if len(addresses) == 0 {
		return nil
	}
	download, err := a.Source.Attachments(ctx, a.change.Repo, a.run.Request.Number)
	if err != nil {
		return err
	}

	images := make([]run.Image, min(len(addresses), maxImagesNamed))
	fetched := 0
	for i := range images {
		images[i].Address = addresses[i]
		var content []byte
		err := fmt.Errorf("only %d are fetched", maxImages)
		if fetched < maxImages {
			content, err = download(addresses[i])
		}
		format := strings.TrimPrefix(http.DetectContentType(content), "image/")
		if err == nil && !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
			err = errors.New("it is not a PNG, JPEG, GIF or WebP file")
		}
		if err != nil {
			images[i].Unseen = err.Error()
			continue
		}
		fetched++
		images[i].File = fmt.Sprintf("image-%d.%s", fetched, format)
		a.keep(images[i].File, content)
	}
	a.run.Work.Images = images
	return ctx.Err()
}

func (a *attempt) storedImages(ctx context.Context) ([]file, error) {
	var files []file
	for _, image := range a.run.Work.Images {
		if image.File == "" {
			continue
		}
		content, err := a.Store.Artifact(ctx, a.run.ID, image.File)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: image.File, content: content})
	}
	return files, nil
}

func describeImage(_ int, image run.Image) string {
	if image.File == "" {
		return image.Address + " is unseen: " + image.Unseen
	}
	return image.Address + " is the file ~/" + image.File
}
