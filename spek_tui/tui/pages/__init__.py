"""What a pager shows: functions from values to styled lines."""
