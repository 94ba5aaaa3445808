package handlers

import (
	"strings"

	"github.com/labstack/echo/v4"

	"schemawatch/internal/config"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/ui/field"
)

func (s *server) remedyIncident(c echo.Context, id int64) error {
	return s.applyRemedy(c, config.RemedyTarget{IncidentID: id})
}

func (s *server) remedyGroup(c echo.Context, id int64) error {
	return s.applyRemedy(c, config.RemedyTarget{GroupID: id})
}

// remedies are for those who may edit.
func (s *server) remedies(c echo.Context, target config.RemedyTarget) (config.Offer, error) {
	if !callerOf(ctxOf(c)).Role.Includes(editor) {
		return config.Offer{}, nil
	}
	return s.Monitor.Remedies.Offer(ctxOf(c), target)
}

func (s *server) applyRemedy(c echo.Context, target config.RemedyTarget) error {
	back := strings.TrimSuffix(c.Request().URL.Path, "/remedy")
	applied, isNew, err := s.Monitor.Remedies.Apply(ctxOf(c), actor(ctxOf(c)), target, formValue(c, field.Agreed))
	if problem.Is(err, problem.Missing) {
		return err
	}
	if err != nil {
		return s.redirectRefused(c, back, err)
	}
	remedy := applied.Remedies[0]
	if !isNew {
		return s.redirect(c, back, "That is in place already: "+remedy.Setting()+".")
	}
	message := "Added " + remedy.Setting() + "."
	if applied.Dataset.AppliedDigest != "" {
		message += " Add it to the dataset's rule file too."
	}
	if remedy.Rescan {
		return s.runAndShow(c, applied.Dataset.ID, message)
	}
	return s.redirect(c, back, message)
}
