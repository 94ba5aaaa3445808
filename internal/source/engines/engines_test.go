package engines

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"schemawatch/internal/lib/problem"
	"schemawatch/internal/source"
	"schemawatch/internal/spec/settings"
	"schemawatch/internal/test/golden"
)

func TestEveryEngineIsComplete(t *testing.T) {
	for _, engine := range All() {
		found, _ := Find(engine.ID)
		assert.Equal(t, engine.Label, found.Label, "%s is taken", engine.ID)
		assert.NotEmpty(t, engine.Label, engine.ID)
		assert.NotEmpty(t, engine.Privileges, engine.ID)
		require.NotEmpty(t, engine.Schemes, engine.ID)
		for _, scheme := range engine.Schemes {
			found, _ := findScheme(scheme)
			assert.Equal(t, engine.ID, found.ID, "%s is taken", scheme)
		}
		connection, err := ParseURL(engine.ExampleURL)
		require.NoError(t, err, engine.ID)
		assert.Equal(t, engine.ID, connection.Engine)
		assert.NotEmpty(t, Address(connection), engine.ID)
		for _, text := range connection.Secrets {
			assert.NotContains(t, Address(connection), text.Reveal(), engine.ID)
		}
	}
}

// Stores, scripts and the API's clients hold these names, so none may go.
func TestReleasedNamesStay(t *testing.T) {
	var names []string
	for _, engine := range Offered() {
		id := string(engine.ID)
		names = append(names, id)
		for _, scheme := range engine.Schemes {
			names = append(names, id+" scheme "+scheme)
		}
		for _, field := range engine.Fields {
			names = append(names, id+" field "+string(field.Key))
		}
	}
	golden.Lines(t, "testdata/names.txt", names)
}

func TestEveryAdvancedFieldIsAURLOption(t *testing.T) {
	for _, engine := range All() {
		for _, field := range engine.Fields {
			if field.Advanced {
				_, err := ParseURL(engine.ExampleURL + "?" + string(field.Key) + "=1")
				assert.NotContains(t, fmt.Sprint(err), "not supported", "%s of %s", field.Key, engine.ID)
			}
		}
	}
}

func TestParseURL(t *testing.T) {
	type plain = map[settings.Key]string
	for text, want := range map[string]plain{
		"postgresql+psycopg2://me@db/shop":                         {"port": "5432", "tls": "prefer", "schema": "public"},
		"jdbc:postgresql://db/shop?user=me&currentSchema=App,b":    {"schema": "app"},
		"postgres://me@db/shop?options=-c%20search_path%3Dsales":   {"schema": "sales"},
		"postgres://me@db/shop?ssl=true&sslmode=verify-full":       {"tls": "verify-full"},
		"postgres:///?host=db&port=1&dbname=shop&user=me":          {"host": "db", "port": "1", "database": "shop"},
		"postgres://me@db/shop?channel_binding=REQUIRE":            {"channel_binding": "require"},
		"postgres://me@db/s?sslrootcert=system&gssencmode=disable": {"tls": "verify-full", "channel_binding": "prefer"},
		"hologres://BASIC$me@db/shop":                              {"port": "80", "user": "BASIC$me"},
		"jdbc:mysql://db/shop?user=me&useSSL=false&charset=utf8":   {"port": "3306", "tls": "disable"},
		"mariadb://me@db/shop?ssl-mode=VERIFY_IDENTITY":            {"tls": "verify-full"},
		"mysql://me@db/s?useSSL=true&verifyServerCertificate=true": {"tls": "verify-ca"},
	} {
		connection, err := ParseURL(text)
		require.NoError(t, err, text)
		assert.Subset(t, connection.Plain, want, text)
	}
}

func TestParseURLRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"oracle://me@db/shop":                                              "Use one of postgres, postgresql, mysql",
		"hive+https://me:pw@db/shop":                                       "Use one of",
		"postgres://db":                                                    "Database is required. User is required.",
		"postgres://me@db:99999/shop":                                      "Port must be a number",
		"postgres://me@a,b/shop":                                           "one server",
		"postgres://me@/shop?host=/run/postgresql":                         "Host must be a name",
		"postgres://me@db/shop%00user%00admin":                             "plain text",
		"postgres://me@db/shop?sslrootcert=/etc/ca.pem":                    "sslrootcert is not allowed",
		"postgres://me@db/shop?channel_binding=yes":                        "must be one of",
		"postgres://me@db/shop?channel_binding=require&sslmode=disable":    "needs TLS",
		"postgres://me@db/shop?gssencmode=require":                         "gssencmode is not allowed",
		"postgres://me@db/shop?passfile=/etc/pgpass":                       "passfile is not allowed",
		"postgres://me@db/shop?options=-c%20role=admin":                    "options is not allowed",
		"postgres://me@db/s?tls=verify-ca&ca_certificate=x":                "holds no certificate",
		"mysql://me@db/shop?allowAllFiles=true":                            "allowallfiles is not allowed",
		"mysql://me@db/shop?allowCleartextPasswords=1":                     "is not allowed",
		"mysql://me@db/shop?multiStatements=true":                          "is not allowed",
		"mysql://me@db/shop?sql_mode=" + url.QueryEscape("1;DROP TABLE t"): "sql_mode is not supported",
		"sqlite:": "File is required",
	} {
		_, err := ParseURL(text)
		assert.ErrorContains(t, err, want, text)
		assert.True(t, problem.Is(err, problem.BadInput), text)
	}
	assert.ErrorContains(t, Validate(source.Connection{Engine: "oracle"}), "Engine must be one of")
}

func TestAddress(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://me:pw@DB.example.com/shop":                  "db.example.com:5432/shop",
		"postgresql://you@db.example.com:5432/shop?tls=require": "db.example.com:5432/shop",
		"mysql://me@[::1]/Shop":                                 "[::1]:3306/Shop",
		"sqlite:./shop.db":                                      "shop.db",
	} {
		connection, err := ParseURL(text)
		require.NoError(t, err)
		assert.Equal(t, want, Address(connection))
	}
}

func FuzzParseURL(f *testing.F) {
	for _, engine := range All() {
		f.Add(engine.ExampleURL)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if connection, err := ParseURL(text); err != nil {
			require.True(t, problem.Is(err, problem.BadInput), "%v", err)
		} else {
			require.NoError(t, Validate(connection))
			require.NotEmpty(t, Address(connection))
		}
	})
}
