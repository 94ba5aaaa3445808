package handlers

import (
	"slices"

	"schemawatch/internal/api"
)

// resourceOperations do in JSON what the pages do.
func (s *server) resourceOperations() []route {
	tagged := func(tag string) serviceGroup { return serviceGroup{s, tag, s.service} }
	return slices.Concat(
		sourceOperations(tagged("Sources")),
		datasetOperations(tagged("Datasets")),
		ruleOperations(tagged("Rules")),
		templateOperations(tagged("Templates")),
		qualyticsOperations(tagged("Qualytics")),
		scanOperations(tagged("Scans")),
		incidentOperations(tagged("Incidents")),
		historyOperations(tagged("History")),
		alertOperations(tagged("Alerts")),
		accountOperations(apiGroup[api.AccountService]{s, "Accounts", s.accountService}),
	)
}

type serviceGroup = apiGroup[api.Service]

func sourceOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/engines", "list-engines", "List the engines and their fields", api.Service.Engines),
		answer(g, viewer, "GET /api/sources", "list-sources", "List sources", api.Service.Sources),
		answer(g, admin, "POST /api/sources", "create-source", "Add a source, from fields or a URL", api.Service.CreateSource),
		answer(g, admin, "POST /api/sources/test", "test-connection", "Try a connection without saving it", api.Service.TestConnection),
		answer(g, viewer, "GET /api/sources/{id}", "get-source", "Get a source", api.Service.Source),
		answer(g, admin, "PUT /api/sources/{id}", "update-source", "Replace a source, keeping its baselines", api.Service.SaveSource),
		perform(g, admin, "DELETE /api/sources/{id}", "delete-source", "Delete a source and its datasets", api.Service.DeleteSource),
		answer(g, editor, "POST /api/sources/{id}/test", "test-source", "Try a saved source's connection", api.Service.TestSource),
		answer(g, editor, "GET /api/sources/{id}/tables", "list-live-tables", "List a source's tables, live", api.Service.LiveTables),
		answer(g, editor, "GET /api/sources/{id}/columns", "get-live-columns", "Read one table's columns, live", api.Service.LiveColumns),
	}
}

func datasetOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/overview", "get-overview", "Count tables by state, and open incidents", api.Service.Overview),
		answer(g, viewer, "GET /api/datasets", "list-datasets", "List datasets with their state", api.Service.Datasets),
		answer(g, editor, "POST /api/datasets", "create-dataset", "Add a dataset", api.Service.CreateDataset),
		answer(g, viewer, "GET /api/datasets/{id}", "get-dataset", "Get a dataset with its state", api.Service.Dataset),
		answer(g, editor, "PUT /api/datasets/{id}", "update-dataset", "Replace a dataset's settings, keeping its rules", api.Service.UpdateDataset),
		perform(g, editor, "DELETE /api/datasets/{id}", "delete-dataset", "Delete a dataset, its rules and baselines", api.Service.DeleteDataset),
		answer(g, editor, "POST /api/datasets/{id}/pause", "pause-dataset", "Pause a dataset's schedule", api.Service.Pause),
		answer(g, editor, "POST /api/datasets/{id}/resume", "resume-dataset", "Resume a dataset's schedule", api.Service.Resume),
		answer(g, viewer, "GET /api/datasets/{id}/tables", "list-dataset-tables", "List a dataset's tables with their ids", api.Service.DatasetTables),
		answer(g, viewer, "GET /api/next-runs", "get-next-runs", "Check a schedule and get its next runs", api.Service.NextRuns),
	}
}

func ruleOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/conditions", "list-conditions", "List the conditions of schema change rules", api.Service.Conditions),
		answer(g, viewer, "GET /api/rules", "list-rules", "List rules", api.Service.Rules),
		answer(g, editor, "POST /api/datasets/{id}/rules", "create-rule", "Add a rule to a dataset", api.Service.CreateRule),
		answer(g, editor, "POST /api/datasets/{id}/rules/preview", "preview-rule", "Check a dataset with a rule, saving nothing", api.Service.Preview),
		answer(g, editor, "POST /api/datasets/{id}/rules/replay", "replay-rule", "Run a rule over a dataset's history", api.Service.Replay),
		answer(g, viewer, "GET /api/rules/{id}", "get-rule", "Get a rule", api.Service.Rule),
		answer(g, editor, "PUT /api/rules/{id}", "update-rule", "Replace a rule, keeping its baselines", api.Service.UpdateRule),
		perform(g, editor, "DELETE /api/rules/{id}", "delete-rule", "Delete a rule and its baselines", api.Service.DeleteRule),
		answer(g, viewer, "GET /api/rules/{id}/variants", "list-variants", "List the schemas that a same schema rule's tables have", api.Service.Variants),
		answer(g, viewer, "GET /api/rules/{id}/variants/{table_id}/tables", "list-variant-tables", "List the tables that have one variant", api.Service.VariantTables),
		answer(g, editor, "GET /api/rules/{id}/match", "match-rule", "Get the edit that fits an expected schema to a live table", api.Service.MatchRule),
	}
}

func templateOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/templates", "list-templates", "List the system and saved templates", api.Service.Templates),
		answer(g, editor, "POST /api/templates", "create-template", "Save a template", api.Service.CreateTemplate),
		answer(g, viewer, "GET /api/templates/{id}", "get-template", "Get a saved template", api.Service.Template),
		answer(g, editor, "PUT /api/templates/{id}", "update-template", "Replace a saved template", api.Service.SaveTemplate),
		perform(g, editor, "DELETE /api/templates/{id}", "delete-template", "Delete a saved template, keeping its rules", api.Service.DeleteTemplate),
	}
}

func qualyticsOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/quality-checks", "list-quality-checks", "List the expected schemas that cover one table", api.Service.QualityChecks),
		answer(g, editor, "POST /api/quality-checks", "create-quality-check", "Add an Expected Schema check", api.Service.CreateQualityCheck),
		answer(g, viewer, "GET /api/quality-checks/{id}", "get-quality-check", "Get a check", api.Service.QualityCheck),
		answer(g, editor, "PUT /api/quality-checks/{id}", "update-quality-check", "Replace a check", api.Service.UpdateQualityCheck),
		perform(g, editor, "DELETE /api/quality-checks/{id}", "delete-quality-check", "Delete a check", api.Service.DeleteQualityCheck),
	}
}

func scanOperations(g serviceGroup) []route {
	return []route{
		answer(g, editor, "POST /api/datasets/{id}/runs", "start-run", "Scan a dataset and wait for the result", api.Service.StartRun),
		answer(g, viewer, "GET /api/runs", "list-runs", "List the runs that are queued or under way", api.Service.Runs),
		answer(g, viewer, "GET /api/runs/{id}", "get-run", "Get a run, or wait for its result", api.Service.Run),
		answer(g, viewer, "GET /api/datasets/{id}/scans", "list-scans", "List a dataset's scans", api.Service.Scans),
		answer(g, viewer, "GET /api/scans/{id}", "get-scan", "Get a scan", api.Service.Scan),
		answer(g, viewer, "GET /api/scans/{id}/results", "list-results", "List a scan's results, the worst first", api.Service.Results),
		answer(g, viewer, "GET /api/scans/{id}/results/{rule_id}/{table_id}", "get-result", "Get one result with its comparison", api.Service.CheckDetails),
	}
}

func incidentOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/incidents", "list-incidents", "List incidents", api.Service.Incidents),
		answer(g, viewer, "GET /api/incidents/{id}", "get-incident", "Get an incident with its steps", api.Service.Incident),
		answer(g, viewer, "GET /api/incident-groups", "list-incident-groups", "List the groups of like incidents", api.Service.IncidentGroups),
		answer(g, viewer, "GET /api/incident-groups/{id}", "get-incident-group", "Get a group with its stragglers", api.Service.IncidentGroup),
		answer(g, editor, "POST /api/incidents/acknowledge", "acknowledge-incidents", "Acknowledge incidents, all or none", api.Service.Acknowledge),
	}
}

func historyOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/changes", "list-changes", "List changes", api.Service.Changes),
		answer(g, viewer, "GET /api/changes/per-day", "count-changes", "Count changes by day", api.Service.ChangesPerDay),
		answer(g, viewer, "GET /api/tables", "list-tables", "Search tables by their own or their columns' names", api.Service.Tables),
		answer(g, viewer, "GET /api/tables/{id}", "get-table", "Get a table with its columns' histories", api.Service.Table),
		answer(g, viewer, "GET /api/tables/{id}/versions", "list-versions", "List a table's versions", api.Service.Versions),
		answer(g, viewer, "GET /api/tables/{id}/compare", "compare-versions", "Compare two versions of a table", api.Service.CompareVersions),
	}
}

func alertOperations(g serviceGroup) []route {
	return []route{
		answer(g, viewer, "GET /api/channel-kinds", "list-channel-kinds", "List the kinds of channel and their fields", api.Service.ChannelKinds),
		answer(g, admin, "GET /api/channels", "list-channels", "List channels", api.Service.Channels),
		answer(g, admin, "POST /api/channels", "create-channel", "Add a channel", api.Service.CreateChannel),
		perform(g, admin, "POST /api/channels/test", "test-unsaved-channel", "Send a test to a channel without saving it", api.Service.TestUnsavedChannel),
		answer(g, admin, "GET /api/channels/{id}", "get-channel", "Get a channel", api.Service.Channel),
		answer(g, admin, "PUT /api/channels/{id}", "update-channel", "Replace a channel", api.Service.SaveChannel),
		perform(g, admin, "DELETE /api/channels/{id}", "delete-channel", "Delete a channel and its deliveries", api.Service.DeleteChannel),
		perform(g, admin, "POST /api/channels/{id}/test", "test-channel", "Send a test to a channel", api.Service.TestChannel),
		answer(g, viewer, "GET /api/deliveries", "list-deliveries", "List deliveries", api.Service.Deliveries),
		perform(g, editor, "POST /api/deliveries/{id}/retry", "retry-delivery", "Send an alert again", api.Service.RetryDelivery),
		perform(g, editor, "POST /api/deliveries/{id}/discard", "discard-delivery", "Give up an alert", api.Service.DiscardDelivery),
		answer(g, viewer, "GET /api/maintenance-windows", "list-maintenance-windows", "List the windows that have not ended", api.Service.MaintenanceWindows),
		answer(g, editor, "POST /api/maintenance-windows", "create-maintenance-window", "Mute alerts for a while", api.Service.Mute),
		perform(g, editor, "DELETE /api/maintenance-windows/{id}", "delete-maintenance-window", "End or cancel a window", api.Service.Unmute),
	}
}
