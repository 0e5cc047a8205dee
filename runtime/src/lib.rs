//! What programs compiled by Silo call at run time.
