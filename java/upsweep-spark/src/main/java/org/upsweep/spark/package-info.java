/** Upsweep on Apache Spark, for data that outgrows one machine. Start at {@link ArrayRdd}. */
package org.upsweep.spark;
