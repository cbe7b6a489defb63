package app_test

import (
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestASampleThatWasStockedWithAnotherNumberKeepsIt(t *testing.T) {
	instance := apptest.NewShop(t, apptest.Embedded(t)).Start()
	instance.Admin().Do("PUT", apptest.SKUPath("console"), `{"name":"Game console (flash sale)","price":9900}`).Want("201")
	instance.Admin().Do("POST", apptest.SKUPath("console")+"/adjustments", `{"id":"sample","delta":10,"reason":"sample catalogue"}`).Want("201")
	testenv.Must(t, instance.App.LoadSample(t.Context()))
	instance.WantStock("console", 10, 0, 0)
	instance.WantStock("mug", 100, 0, 0)
}
