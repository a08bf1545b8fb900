#ifndef ACL_TUNE_EXPORT_H
#define ACL_TUNE_EXPORT_H

/* Marks the names that the shared library exports; everything else in it is hidden. */
#define ACL_TUNE_API __attribute__((visibility("default")))

#endif
