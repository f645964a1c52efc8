package store

// WebhookTables are the tables of webhooks.
type WebhookTables struct{}

func (t *Tables) addWebhookTables() {}
