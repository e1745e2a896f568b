"""The Faust app, and the raising and sending of alerts."""
