package conformance

import (
	"net/http"

	"github.com/getkin/kin-openapi/openapi3"
)

// repairs fix the operations whose description rejects what GitHub itself
// accepts or sends.
var repairs = map[string]func(*openapi3.Operation){
	// A token that is not narrowed is asked for with the body null.
	"apps/create-installation-access-token": func(op *openapi3.Operation) {
		requestSchema(op).Nullable = true
	},
	// An account is described as a user and an enterprise at once, but is only one of them.
	"apps/list-installations":    func(op *openapi3.Operation) { loosenAccount(replySchema(op).Items.Value) },
	"apps/get-repo-installation": func(op *openapi3.Operation) { loosenAccount(replySchema(op)) },
	"apps/list-installations-for-authenticated-user": func(op *openapi3.Operation) {
		loosenAccount(replySchema(op).Properties["installations"].Value.Items.Value)
	},
	// Labels may be a bare array of names.
	"issues/add-labels": func(op *openapi3.Operation) {
		body := requestSchema(op)
		body.OneOf = append(body.OneOf, openapi3.NewArraySchema().WithItems(openapi3.NewStringSchema()).NewRef())
		loosen(body)
	},
	// Users are sent without the field that is meant to tell their two forms apart.
	"users/get-by-username":   func(op *openapi3.Operation) { loosen(replySchema(op)) },
	"users/get-authenticated": func(op *openapi3.Operation) { loosen(replySchema(op)) },
	// A directory is an array, so it cannot have such a field.
	"repos/get-content": func(op *openapi3.Operation) { loosen(replySchema(op)) },
}

// loosen lets a union match any of its forms.
func loosen(union *openapi3.Schema) {
	union.AnyOf, union.OneOf, union.Discriminator = union.OneOf, nil, nil
}

// loosenAccount may be given the same schema twice, since operations share it.
func loosenAccount(installation *openapi3.Schema) {
	account := installation.Properties["account"].Value
	account.AnyOf, account.AllOf = append(account.AnyOf, account.AllOf...), nil
}

const jsonType = "application/json"

func requestSchema(op *openapi3.Operation) *openapi3.Schema {
	return op.RequestBody.Value.Content.Get(jsonType).Schema.Value
}

func replySchema(op *openapi3.Operation) *openapi3.Schema {
	return op.Responses.Status(http.StatusOK).Value.Content.Get(jsonType).Schema.Value
}
