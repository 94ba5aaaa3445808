package alert

import (
	"schemawatch/internal/alert/channel"
	"schemawatch/internal/lib/problem"
	"schemawatch/internal/spec"
	"schemawatch/internal/txn"
	"schemawatch/models"
)

// AnnouncePlan queues the news of a plan for one channel. Dataset is the first of the channel's that it concerns.
// A plan has no level and is no incident, so neither a channel's levels nor a maintenance window holds it back.
func AnnouncePlan(tx txn.Tx, to models.Channel, dataset models.Dataset, plan spec.AlertPlan) error {
	if !channel.TakesPlans(to.Kind, to.Settings) {
		return nil
	}
	message, baseURL, err := newMessage(tx.Queries, tx.Now)
	if err != nil {
		return err
	}
	message.Dataset, message.Plan, message.Link = alertDataset(dataset), &plan, link(baseURL, planPath, plan.ID)
	return queueDeliveries(tx, to, []spec.Alert{message})
}

// refuseIfOver keeps a retry from announcing what is no longer to come.
func refuseIfOver(tx txn.Tx, planID int64) error {
	plan, err := tx.Plan(planID)
	if problem.Is(err, problem.Missing) || err == nil && plan.State(tx.Now) != models.PlanWaiting {
		return problem.New(problem.Stale, "The plan in that alert is over, so it is not sent again.")
	}
	return err
}
