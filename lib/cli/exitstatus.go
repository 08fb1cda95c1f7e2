package cli

import (
	"os"

	"github.com/kubectl-drydock/drydock/lib/diag"
	"github.com/kubectl-drydock/drydock/lib/internal/report/findings"
)

// ReportExitStatus prints a summary of the failures and warnings in report to standard error, and returns
// [ExitIncomplete] if part of the fleet failed.
func ReportExitStatus(report *diag.Report, strict bool) error {
	if err := findings.WriteBrief(os.Stderr, report); err != nil {
		return err
	}
	if report.Incomplete(strict) {
		return ExitIncomplete
	}
	return nil
}
