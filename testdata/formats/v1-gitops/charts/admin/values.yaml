# reslint: ignore[missing-requests] it is idle
resources: {}
