package database

import "testing"

func TestWhichServersAreNewEnough(t *testing.T) {
	for version, want := range map[string]bool{
		"5.7.44-log": false, "8.0.15": false, "8.0.16": true, "8.4.11-11": true, "9.1.0": true,
		"10.5.29-MariaDB": false, "10.6.0-MariaDB-log": true, "10.11.14-MariaDB-0+deb12u2": true, "11.4.2-MariaDB": true,
	} {
		if err := checkVersion(version); (err == nil) != want {
			t.Errorf("%s gives %v", version, err)
		}
	}
}
