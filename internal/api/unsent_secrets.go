package api

import (
	"fmt"
	"maps"
	"slices"

	"schemawatch/internal/lib/secret"
	"schemawatch/internal/rulefile"
	"schemawatch/internal/spec/settings"
)

// unsentSecrets collects the references that a dry run has no value for, as a pull request's job often has none.
type unsentSecrets map[string]bool

func (u unsentSecrets) lacks(file File, reference rulefile.Reference) bool {
	if file.sentSecret(reference) != "" {
		return false
	}
	u[reference.String()] = true
	return true
}

// standIn gives the file with a made-up value for each of the fields' secrets that it lacks, and the keys of those.
func (u unsentSecrets) standIn(file File, fields rulefile.Fields) (filled File, unset []settings.Key) {
	filled = file
	filled.Secrets = map[string]string{}
	maps.Copy(filled.Secrets, file.Secrets)
	for key, reference := range fields.Secrets {
		if u.lacks(file, reference) {
			filled.Secrets[reference.String()], unset = secret.Mask, append(unset, key)
		}
	}
	return filled, unset
}

func (u unsentSecrets) notes() (notes []string) {
	for _, reference := range slices.Sorted(maps.Keys(u)) {
		notes = append(notes, fmt.Sprintf("%s has no value here, so the dry run cannot say whether it changes. Applying the files needs it.", reference))
	}
	return notes
}
