package web_test

import (
	"testing"

	"lockstock/internal/teach/lab"
	"lockstock/test/support/apptest"
)

func TestTheServersAreUsedOnlyWithTheirFlag(t *testing.T) {
	settings := apptest.NewDeployment(t).Settings
	for flag, onServers := range map[string]bool{"--servers=false": false, "--servers": true} {
		page := visitor(apptest.Start(t, apptest.Command(t, settings, "demo", "--data", t.TempDir(), flag), "").Site)

		lesson := apptest.Decode[lab.Result](page.Do("POST", "/demo/lesson", `{"lesson":"transaction-only"}`).Want("200"))
		if lesson.Recorded == onServers || !lesson.AsTaught() {
			t.Errorf("%s: a lesson that needs MySQL gave %+v", flag, lesson)
		}
		for _, engine := range reportOf(t, page.Do("POST", "/demo/race", shortRace)).Engines {
			if engine.Embedded == onServers {
				t.Errorf("%s: the race ran on %s", flag, engine)
			}
		}
	}
}
