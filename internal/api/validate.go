package api

// ValidateRequest asks whether some rule files have errors.
type ValidateRequest struct {
	Files []File `json:"files" minItems:"1"`
}

// ValidateOutcome describes files that have no error.
type ValidateOutcome struct {
	Files []ValidFile `json:"files"`
}

// ValidFile counts what a rule file holds.
type ValidFile struct {
	Name      string `json:"name"`
	Datasets  int    `json:"datasets"`
	Rules     int    `json:"rules"`
	Templates int    `json:"templates"`
	Sources   int    `json:"sources,omitempty"`
	Channels  int    `json:"channels,omitempty"`
}

// Validate finds the errors that need no store and no source to be seen.
func Validate(request ValidateRequest) (outcome ValidateOutcome, err error) {
	files, err := parseFiles(request.Files, "")
	if err != nil {
		return outcome, err
	}
	for _, file := range files {
		valid := ValidFile{Name: file.Label, Templates: len(file.Templates), Sources: len(file.Sources), Channels: len(file.Channels)}
		for _, document := range file.Documents {
			valid.Datasets += len(document.Datasets)
			valid.Rules += len(document.Rules)
		}
		outcome.Files = append(outcome.Files, valid)
	}
	return outcome, nil
}
