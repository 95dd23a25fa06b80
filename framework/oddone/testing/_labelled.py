"""The checks that membership generators and boundary learners share."""

from oddone.testing import _samples as samples
from oddone.testing._suite import Suite, case


class LabelledSuite(Suite):
    def check_memberships_are_accepted(self) -> None:
        self.outcome(self.fit(*samples.doubted()))

    def check_awkward_data_is_fitted_or_refused(self) -> None:
        for description, features, labels in samples.awkward():
            with case(description, may_refuse=True):
                self.outcome(self.fit(features, labels))
